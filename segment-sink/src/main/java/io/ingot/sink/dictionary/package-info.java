/** The dictionaries that give the values of a {@code unique} metric their ids. */
package io.ingot.sink.dictionary;
