package remold;

import java.util.SortedMap;

/**
 * What became of a batch of JSON Lines.
 *
 * @param output the results as JSON Lines, in order
 * @param failures the records that gave none, by line number, from 1
 */
public record Batch(byte[] output, SortedMap<Integer, RemoldException> failures) {}
