import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** A contestant that is driven as protocol.rs describes. */
abstract class Protocol {
  final byte[] text;
  final int[] recordEnds;

  Protocol(String input) throws IOException {
    text = Files.readAllBytes(Path.of(input));
    recordEnds =
        IntStream.range(0, text.length)
            .filter(at -> text[at] == '\n' && (at + 1 == text.length || text[at + 1] == '{'))
            .toArray();
  }

  /** Transforms every record. */
  abstract void pass() throws IOException;

  /** What the last pass wrote. */
  abstract byte[] output();

  final void serve(String output) throws IOException {
    pass();
    Files.write(Path.of(output), output());
    System.out.println("ready");

    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String request; (request = requests.readLine()) != null; ) {
      double wanted = Double.parseDouble(request);
      long began = System.nanoTime();
      int passes = 0;
      double elapsed;
      do {
        pass();
        passes++;
        elapsed = (System.nanoTime() - began) / 1e9;
      } while (elapsed < wanted);
      System.out.println(elapsed / passes);
    }
  }
}
