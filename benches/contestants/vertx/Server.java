import io.vertx.core.AbstractVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;

/** Java JOLT behind Vert.x, on an event loop for each core: {@code SPEC}. Prints its URL. */
public final class Server extends AbstractVerticle {
  private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");

  /** A negative port is a free one that all instances share. */
  private static final int SHARED_PORT = -1;

  private static volatile int port;

  private final Jolt jolt;

  private Server(Jolt jolt) {
    this.jolt = jolt;
  }

  @Override
  public void start(Promise<Void> started) {
    vertx
        .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
        .requestHandler(request -> request.bodyHandler(body -> answer(request, body)))
        .listen(SHARED_PORT, "127.0.0.1")
        .onSuccess(server -> port = server.actualPort())
        .<Void>mapEmpty()
        .onComplete(started);
  }

  private void answer(HttpServerRequest request, Buffer body) {
    try {
      byte[] result = jolt.transform(body.getBytes());
      request.response().putHeader(HttpHeaders.CONTENT_TYPE, JSON).end(Buffer.buffer(result));
    } catch (IOException malformed) {
      request.response().setStatusCode(400).end();
    }
  }

  /** Serves until it is killed. */
  public static void main(String[] arguments) throws IOException {
    System.setProperty("io.netty.leakDetection.level", "disabled");
    System.setProperty("io.netty.buffer.checkBounds", "false");
    System.setProperty("io.netty.buffer.checkAccessible", "false");
    for (String feature :
        new String[] {"HttpHeadersValidation", "Websockets", "Metrics", "ContextTimings"}) {
      System.setProperty("vertx.disable" + feature, "true");
    }
    var jolt = new Jolt(arguments[0]);
    var options = new DeploymentOptions().setInstances(Runtime.getRuntime().availableProcessors());
    Vertx.vertx(new VertxOptions().setPreferNativeTransport(true))
        .deployVerticle(() -> new Server(jolt), options)
        .onSuccess(deployment -> System.out.println("http://127.0.0.1:" + port))
        .onFailure(
            failure -> {
              failure.printStackTrace();
              System.exit(1);
            });
  }
}
