package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;

/** Stands between the tool and the controller, and acts on the tool at a chosen request. */
public final class Interceptor {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Set<String> OWN_HEADERS =
      Set.of("host", "connection", "content-length", "expect", "upgrade");

  private final Api controller;
  private final Pattern request;
  private final Consumer<Process> action;
  private final AtomicBoolean hasActed = new AtomicBoolean();
  private final CompletableFuture<Process> tool = new CompletableFuture<>();

  private Interceptor(Api controller, String request, Consumer<Process> action) {
    this.controller = controller;
    this.request = Pattern.compile(request, Pattern.DOTALL);
    this.action = action;
  }

  /** Kills the tool once the controller has done the first request that the pattern finds. */
  public static void killAfter(
      String request, Cluster cluster, String command, Object... arguments) {
    after(request, process -> process.toHandle().destroyForcibly(), cluster, command, arguments)
        .expect(137);
  }

  /** The pattern sees the method, the path and a short body. The tool waits for the action. */
  public static Command after(
      String request,
      Consumer<Process> action,
      Cluster cluster,
      String command,
      Object... arguments) {
    Interceptor interceptor = new Interceptor(cluster.controller(), request, action);
    HttpServer server =
        unchecked(() -> HttpServer.create(new InetSocketAddress("localhost", 0), 0));
    ExecutorService threads = Executors.newCachedThreadPool();
    server.setExecutor(threads);
    server.createContext("/", interceptor::forward);
    server.start();
    try {
      Command run =
          Command.runWith(
              Map.of(),
              interceptor.tool::complete,
              ArrayUtils.insert(
                  0,
                  arguments,
                  command,
                  "--controller",
                  "http://localhost:" + server.getAddress().getPort()));
      assertThat(interceptor.hasActed).as("a request like %s, in %s", request, run).isTrue();
      return run;
    } finally {
      server.stop(0);
      threads.shutdown();
    }
  }

  private void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      HttpRequest.Builder forwarded =
          HttpRequest.newBuilder(controller.uri(exchange.getRequestURI().toString()))
              .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
      exchange
          .getRequestHeaders()
          .forEach(
              (name, values) -> {
                if (!OWN_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                  forwarded.header(name, values.get(0));
                }
              });
      HttpResponse<byte[]> response =
          unchecked(() -> CLIENT.send(forwarded.build(), HttpResponse.BodyHandlers.ofByteArray()));
      String seen =
          exchange.getRequestMethod()
              + " "
              + exchange.getRequestURI()
              + " "
              + StringUtils.left(new String(body, StandardCharsets.ISO_8859_1), 2000);
      if (response.statusCode() == 200
          && request.matcher(seen).find()
          && !hasActed.getAndSet(true)) {
        action.accept(tool.join());
      }
      exchange.sendResponseHeaders(response.statusCode(), response.body().length);
      exchange.getResponseBody().write(response.body());
    }
  }
}
