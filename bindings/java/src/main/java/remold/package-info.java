/** Runs JSON transformation specs as native code. Start at {@link remold.Transform}. */
package remold;
