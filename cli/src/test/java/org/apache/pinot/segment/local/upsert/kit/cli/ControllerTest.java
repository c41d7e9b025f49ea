package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What all commands for a cluster share. */
class ControllerTest {
  private static final String SECRET = "c2VjcmV0";

  @TempDir Path directory;

  private FakeController cluster;

  @BeforeEach
  void start() throws IOException {
    cluster = new FakeController(TestTable.example("orders"), directory, 1);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private static Tool run(String token, Object... args) {
    Tool run =
        Tool.runIn(
            InputStream.nullInputStream(),
            Terminal.Output.FILE,
            Map.of("UPSERT_KIT_TOKEN", token),
            args);
    assertThat(run.out() + run.err()).doesNotContain(SECRET);
    return run;
  }

  private static void assertOneLine(Tool run, String message) {
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).hasLineCount(1).contains(message);
  }

  @Test
  void checkAndPlanTakeARunningTable() {
    cluster.send("A-100", 0, "'event_id':'e'");

    assertThat(run("", "check", "--controller", cluster.url() + "/#/tables", " orders ").out())
        .isEqualTo("orders_REALTIME: 0 errors, 0 warnings\n");
    assertThat(
            run("", "plan", "--controller", cluster.url(), "orders_REALTIME", "--keys", "1B").err())
        .contains("Keys average 5 bytes, going by 1 row");
  }

  @ParameterizedTest
  @CsvSource({"c2VjcmV0, Bearer c2VjcmV0", "' Basic c2VjcmV0 ', Basic c2VjcmV0", "'', null"})
  void theTokenComesFromTheEnvironment(String token, String header) {
    assertThat(run(token, "check", "--controller", cluster.url(), "orders").status()).isZero();
    assertThat(cluster.authorizations).containsOnly(header);
  }

  @Test
  void aNameStaysOnePartOfTheAddress() {
    run("", "verify", "--controller", cluster.url(), "a b?x=1#é%");

    assertThat(cluster.requests.get(0)).isEqualTo("GET /tables/a%20b%3Fx%3D1%23%C3%A9%25");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "404 | {\"error\": \"Table orders\\ndoes not exist\"} | 404: Table orders does not exist",
        "403 | no | is not allowed",
        "500 | {\"error\": \"Bad header c2VjcmV0\"} | Bad header ***",
        "200 | <html></html> | is this a Pinot controller?",
        "200 | {} | there is no table orders"
      })
  void anErrorReplyIsOneLine(int status, String body, String message) {
    cluster.override = exchange -> FakeController.reply(exchange, status, body);

    assertOneLine(run(SECRET, "verify", "--controller", cluster.url(), "orders"), message);
  }

  @Test
  void aRedirectIsNotFollowed() {
    cluster.override =
        exchange -> {
          exchange.getResponseHeaders().add("Location", cluster.url() + "/elsewhere");
          FakeController.reply(exchange, 307, "moved");
        };

    assertOneLine(run(SECRET, "check", "--controller", cluster.url(), "orders"), "redirect");
    assertThat(cluster.requests).hasSize(1);
  }

  @Test
  void aControllerThatHasGoneOrDoesNotAnswerIsOneLine() {
    System.setProperty("upsertkit.timeoutSeconds", "1");
    try {
      cluster.override = exchange -> exchange.sendResponseHeaders(200, 100);
      assertOneLine(run("", "check", "--controller", cluster.url(), "orders"), "no answer within");
    } finally {
      System.clearProperty("upsertkit.timeoutSeconds");
    }
    cluster.close();
    assertOneLine(run("", "check", "--controller", cluster.url(), "orders"), "cannot connect");
  }

  @Test
  void aWrongAddressOrTokenIsNamedWithoutBeingShown() {
    assertOneLine(
        run("", "check", "--controller", cluster.url().replace("http://", ""), "orders"),
        "begins with http://");
    assertOneLine(
        run(
            "",
            "check",
            "--controller",
            cluster.url().replace("//", "//me:" + SECRET + "@"),
            "orders"),
        "no user or password");
    assertOneLine(
        run(SECRET + "\nx", "check", "--controller", cluster.url(), "orders"), "line break");
    assertThat(cluster.requests).isEmpty();
  }
}
