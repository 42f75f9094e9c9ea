package remold;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The native library. {@code lib.rs} gives the rules for handles. A byte array holds JSON on the
 * way in, and a {@link Recipe} on the way out.
 */
final class Native {
  static {
    String given = System.getProperty("remold.library");
    if (given != null) {
      System.load(Path.of(given).toAbsolutePath().toString());
    } else {
      loadFromJar();
    }
  }

  private Native() {}

  /** Each class loader gets a copy of its own, as the JVM requires, in a private directory. */
  private static void loadFromJar() {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    String name = System.mapLibraryName("remold_java");
    try (InputStream library = Native.class.getResourceAsStream(platform + "/" + name)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("this remold jar has no native library for " + platform);
      }
      Path directory = Files.createTempDirectory("remold").toAbsolutePath();
      Path file = directory.resolve(name);
      try {
        Files.copy(library, file);
        System.load(file.toString());
      } finally {
        file.toFile().delete();
        directory.toFile().delete();
      }
    } catch (IOException error) {
      throw new UncheckedIOException("cannot unpack remold's native library", error);
    }
  }

  static native byte[] compile(byte[] request);

  static native byte[] demand(long worker, boolean isUsual);

  static native boolean dependsOnlyOnShape(long worker);

  /** Gives an error, or null. */
  static native byte[] checkContext(byte[] json);

  static native long newWorker(long transform);

  /** The machine code stays until the transform's workers are freed too. */
  static native void freeTransform(long transform);

  static native void freeWorker(long worker);

  /** Replaces the input buffer. Gives null if there is no memory for it. */
  static native ByteBuffer input(long worker, int capacity);

  static native ByteBuffer output(long worker);

  static native byte[] takeFailures(long worker);

  static native long setContext(long worker, int length);

  static native long run(long worker, int length);

  static native long runLines(long worker, int length, int kept);

  static native long runTree(
      long worker, int length, int entries, int keptKeys, boolean isShapeOnly);
}
