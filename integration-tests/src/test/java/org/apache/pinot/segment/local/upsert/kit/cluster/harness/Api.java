package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The REST API of one component. Any status but success is an exception. */
public record Api(int port) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public JsonNode get(String path) {
    return Json.parse(send("GET", path, ""));
  }

  public JsonNode post(String path, Object body) {
    return Json.parse(send("POST", path, body.toString()));
  }

  public void put(String path, Object body) {
    send("PUT", path, body.toString());
  }

  public void delete(String path) {
    send("DELETE", path, "");
  }

  void awaitHealthy(Launcher.Running running, Log log) {
    Patience.until("health, see " + log.file())
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(200))
        .failFast("It exited, see " + log.file(), () -> !running.isAlive())
        .untilAsserted(() -> send("GET", "/health", ""));
  }

  public URI uri(String path) {
    return URI.create("http://localhost:" + port + path);
  }

  private String send(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(uri(path))
            .timeout(Duration.ofMinutes(2))
            .header("Content-Type", "application/json")
            .method(
                method,
                body.isEmpty()
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response =
        unchecked(() -> CLIENT.send(request, HttpResponse.BodyHandlers.ofString()));
    if (response.statusCode() / 100 != 2) {
      throw new IllegalStateException(
          method + " " + path + ": " + response.statusCode() + " " + response.body());
    }
    return response.body();
  }
}
