package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.jspecify.annotations.Nullable;

/** A controller's REST API. It follows no redirect and uses no proxy, so no other host is asked. */
public final class Controller {
  public static final String TOKEN_VARIABLE = "UPSERT_KIT_TOKEN";

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration TRANSFER_TIMEOUT = Duration.ofHours(1);
  private static final int LONGEST_REASON = 400;

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .followRedirects(HttpClient.Redirect.NEVER)
          .proxy(HttpClient.Builder.NO_PROXY)
          .connectTimeout(CONNECT_TIMEOUT)
          .build();
  private final Duration answerTimeout =
      Duration.ofSeconds(Long.getLong("upsertkit.timeoutSeconds", 90));
  private final String address;
  private final String authorization;

  public Controller(String url, String token) {
    address = addressOf(url.strip());
    String given = token.strip();
    if (!StringUtils.isAsciiPrintable(given)) {
      throw new Mistake(TOKEN_VARIABLE + " holds a line break or a character that is not ASCII");
    }
    authorization = given.isEmpty() || given.contains(" ") ? given : "Bearer " + given;
  }

  private static String addressOf(String url) {
    if (url.contains("@")) {
      throw new Mistake("--controller takes no user or password; put them in " + TOKEN_VARIABLE);
    }
    try {
      URI uri = new URI(url);
      if (StringUtils.equalsAnyIgnoreCase(uri.getScheme(), "http", "https")
          && uri.getHost() != null
          && uri.getPort() <= 65_535
          && uri.getRawQuery() == null) {
        // An address copied from a browser ends in the page of Pinot's UI.
        return StringUtils.stripEnd(StringUtils.substringBefore(url, "#"), "/");
      }
    } catch (URISyntaxException e) {
      throw notAnAddress();
    }
    throw notAnAddress();
  }

  private static Mistake notAnAddress() {
    return new Mistake(
        "--controller takes an address that begins with http:// or https://, such as"
            + " http://localhost:9000");
  }

  /** Makes a name one part of a path or of a query. */
  public static String encode(String name) {
    return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20").replace(".", "%2E");
  }

  public String address() {
    return address;
  }

  /** The database is empty for the default one. */
  JsonNode send(String method, String path, @Nullable JsonNode body, String database) {
    return answerIn(exchange(request(method, path, body, database)));
  }

  /** Empty if there is no such thing. */
  Optional<JsonNode> find(String path, String database) {
    HttpResponse<byte[]> response = exchange(request("GET", path, null, database));
    return response.statusCode() == HttpURLConnection.HTTP_NOT_FOUND
        ? Optional.empty()
        : Optional.of(answerIn(response));
  }

  void download(String path, Path file, String database) {
    HttpResponse<Path> response =
        exchange(
            request("GET", path, null, database).setHeader("Accept", "*/*").build(),
            HttpResponse.BodyHandlers.ofFile(file),
            TRANSFER_TIMEOUT);
    if (response.statusCode() != HttpURLConnection.HTTP_OK) {
      throw refusal(response, Failable.get(() -> parse(Files.readAllBytes(file))));
    }
  }

  void upload(String path, Path file, String database, Map<String, String> headers) {
    String boundary = UUID.randomUUID().toString();
    HttpRequest.Builder request =
        request("POST", path, null, database)
            .setHeader("Content-Type", "multipart/form-data; boundary=" + boundary)
            .POST(
                HttpRequest.BodyPublishers.concat(
                    HttpRequest.BodyPublishers.ofString(
                        "--"
                            + boundary
                            + "\r\n"
                            + "Content-Disposition: form-data; name=\"segment\";"
                            + " filename=\"segment\"\r\n"
                            + "Content-Type: application/octet-stream\r\n\r\n"),
                    Failable.get(() -> HttpRequest.BodyPublishers.ofFile(file)),
                    HttpRequest.BodyPublishers.ofString("\r\n--" + boundary + "--\r\n")));
    headers.forEach(request::header);
    answerIn(exchange(request.build(), HttpResponse.BodyHandlers.ofByteArray(), TRANSFER_TIMEOUT));
  }

  private HttpRequest.Builder request(
      String method, String path, @Nullable JsonNode body, String database) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(address + path))
            .header("Content-Type", "application/json")
            .header("Accept", "application/json")
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(body.toString()));
    if (!authorization.isEmpty()) {
      request.header("Authorization", authorization);
    }
    if (!database.isEmpty()) {
      request.header("database", encode(database));
    }
    return request;
  }

  private JsonNode answerIn(HttpResponse<byte[]> response) {
    JsonNode answer = parse(response.body());
    if (response.statusCode() / 100 != 2) {
      throw refusal(response, answer);
    } else if (!answer.isContainerNode()) {
      throw failure(describe(response.request()) + " gave no JSON; is this a Pinot controller?");
    }
    return answer;
  }

  private Mistake refusal(HttpResponse<?> response, JsonNode answer) {
    Mistake failure =
        failure(
            describe(response.request())
                + " gave "
                + response.statusCode()
                + explained(response, answer));
    // A gateway's own error says nothing of what the controller has done.
    return answer.has("error") || response.statusCode() / 100 == 4
        ? new Mistake(String.valueOf(failure.getMessage()), new Rejection())
        : failure;
  }

  /** The cause of a mistake after which the request is known to be over. */
  public static final class Rejection extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Rejection() {
      super("");
    }
  }

  private String describe(HttpRequest request) {
    return request.method() + " " + StringUtils.removeStart(request.uri().toString(), address);
  }

  private HttpResponse<byte[]> exchange(HttpRequest.Builder request) {
    return exchange(request.build(), HttpResponse.BodyHandlers.ofByteArray(), answerTimeout);
  }

  /** A request's own timeout ends with the headers, so this one covers the body too. */
  private <T> HttpResponse<T> exchange(
      HttpRequest request, HttpResponse.BodyHandler<T> body, Duration timeout) {
    CompletableFuture<HttpResponse<T>> pending = client.sendAsync(request, body);
    try {
      return pending.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      pending.cancel(true);
      throw failure("no answer within " + timeout.toSeconds() + " seconds");
    } catch (ExecutionException e) {
      throw failure(unreachable(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("interrupted");
    }
  }

  private static String unreachable(ExecutionException problem) {
    Throwable root = Throwables.getRootCause(problem);
    if (root instanceof UnresolvedAddressException) {
      return "there is no such host";
    } else if (problem.getCause() instanceof ConnectException
        || problem.getCause() instanceof HttpTimeoutException) {
      return "cannot connect";
    } else if (problem.getCause() instanceof SSLException) {
      return "HTTPS failed ("
          + root.getMessage()
          + "); for a private authority, set -Djavax.net.ssl.trustStore in JAVA_OPTS";
    }
    return "the connection failed: " + root.getMessage();
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JsonText.MAPPER.readTree(body);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  private String explained(HttpResponse<?> response, JsonNode answer) {
    int status = response.statusCode();
    if (status == 401 || status == 403) {
      return authorization.isEmpty()
          ? "; put a token in " + TOKEN_VARIABLE
          : "; the token in " + TOKEN_VARIABLE + " is not allowed to do that";
    } else if (status / 100 == 3) {
      return ", a redirect, which is not followed; give the controller's own address";
    }
    return answer.has("error") ? ": " + answer.path("error").asText() : "";
  }

  /** One short line, without the token even if the reply repeats it. */
  Mistake failure(String reason) {
    String secret = StringUtils.substringAfterLast(authorization, " ");
    String told = secret.isEmpty() ? reason : reason.replace(secret, "***");
    return new Mistake(
        "controller "
            + address
            + ": "
            + StringUtils.abbreviate(StringUtils.normalizeSpace(told), LONGEST_REASON));
  }
}
