import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy before the broker that can hold back writes, while all other requests go through. */
final class Gate {
  private static final short PRODUCE = 0;
  private static final short LEAVE_GROUP = 13;
  private static final short INIT_PRODUCER_ID = 22;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
  private volatile CountDownLatch opened = new CountDownLatch(0);
  private volatile short held = PRODUCE;

  Gate() throws IOException {}

  int port() {
    return server.getLocalPort();
  }

  void shut() {
    held = PRODUCE;
    opened = new CountDownLatch(1);
  }

  /** Keeps results inside their producer until a consumer leaves, and makes that take a while. */
  void shutUntilLeaving() {
    shut();
    held = INIT_PRODUCER_ID;
  }

  void open() {
    opened.countDown();
  }

  void leadTo(int port) {
    Callable<?> accept =
        () -> {
          while (true) {
            Socket client = server.accept();
            threads.submit(() -> relay(client, port));
          }
        };
    threads.submit(accept);
  }

  private Void relay(Socket client, int port) throws IOException, InterruptedException {
    try (client;
        var broker = new Socket(server.getInetAddress(), port)) {
      threads.submit(() -> answer(broker, client));
      var requests = new DataInputStream(client.getInputStream());
      while (true) {
        int length = requests.readInt();
        var request = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
        requests.readFully(request.array(), Integer.BYTES, length);
        short kind = request.getShort();
        if (kind == held) {
          opened.await();
        } else if (kind == LEAVE_GROUP && held == INIT_PRODUCER_ID && opened.getCount() > 0) {
          open();
          Thread.sleep(3000);
        }
        broker.getOutputStream().write(request.array());
      }
    }
  }

  private static long answer(Socket broker, Socket client) throws IOException {
    try (client) {
      return broker.getInputStream().transferTo(client.getOutputStream());
    }
  }
}
