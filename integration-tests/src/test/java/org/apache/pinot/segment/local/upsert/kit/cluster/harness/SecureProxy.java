package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** HTTPS and a token in front of the controller, as an ingress puts them. */
public final class SecureProxy implements AutoCloseable {
  public static final String TOKEN = "letmein";

  private static final String PASSWORD = "changeit";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final HttpsServer server = HttpsServer.create(new InetSocketAddress("localhost", 0), 0);
  private final AtomicReference<Runnable> afterWrite = new AtomicReference<>(() -> {});
  private final Api controller;
  private final Path keys;

  public SecureProxy(Api controller, Path keys) throws Exception {
    this.controller = controller;
    this.keys = keys;
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-ext",
                "san=dns:localhost",
                "-storepass",
                PASSWORD,
                "-keystore",
                keys.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyManagerFactory managers =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(
        KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(managers.getKeyManagers(), null, null);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext("/", this::forward);
    server.start();
  }

  public String url() {
    return "https://localhost:" + server.getAddress().getPort();
  }

  /** For a tool that trusts the proxy. */
  public Map<String, String> environment(String token) {
    return Map.of(
        "UPSERT_KIT_TOKEN",
        token,
        "JAVA_OPTS",
        "%s -Djavax.net.ssl.trustStore=%s -Djavax.net.ssl.trustStorePassword=%s"
            .formatted(Site.SMALL_JVM, keys, PASSWORD));
  }

  public void afterNextWrite(Runnable action) {
    afterWrite.set(action);
  }

  private void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      if (!("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      HttpRequest request =
          HttpRequest.newBuilder(controller.uri(exchange.getRequestURI().toString()))
              .header("Content-Type", "application/json")
              .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
              .build();
      HttpResponse<byte[]> response =
          Unchecked.unchecked(() -> client.send(request, HttpResponse.BodyHandlers.ofByteArray()));
      if (exchange.getRequestMethod().equals("PUT")) {
        afterWrite.getAndSet(() -> {}).run();
      }
      exchange.sendResponseHeaders(response.statusCode(), response.body().length);
      exchange.getResponseBody().write(response.body());
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
