package io.ingot.druid.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.column.KeyColumn;
import java.io.IOException;
import org.apache.druid.collections.bitmap.BitmapFactory;
import org.apache.druid.collections.bitmap.MutableBitmap;
import org.apache.druid.collections.spatial.ImmutableRTree;
import org.apache.druid.collections.spatial.RTree;
import org.apache.druid.collections.spatial.split.LinearGutmanSplitStrategy;
import org.apache.druid.segment.data.ByteBufferWriter;
import org.apache.druid.segment.data.ImmutableRTreeObjectStrategy;
import org.apache.druid.segment.incremental.SpatialDimensionRowTransformer;
import org.apache.druid.segment.writeout.SegmentWriteOutMedium;

/** A spatial dimension's R-tree, built on the heap by Druid's classes and with its settings. */
final class SpatialIndex {
  private static final int COORDINATES = 2;
  private static final int MAX_CHILDREN = 50;

  private final KeyColumn column;
  private final RTree tree;
  private final ByteSink text = new ByteSink();

  SpatialIndex(KeyColumn column, BitmapFactory bitmaps) {
    this.column = column;
    tree = new RTree(COORDINATES, new LinearGutmanSplitStrategy(0, MAX_CHILDREN, bitmaps), bitmaps);
  }

  /** Adds a dictionary entry with its rows. */
  void add(int id, MutableBitmap rows) {
    if (id > 0 || !column.hasNull()) {
      text.clear();
      column.copyValue(id, text);
      String point = new String(text.array(), 0, text.size(), UTF_8);
      tree.insert(requireNonNull(SpatialDimensionRowTransformer.decode(point)), rows);
    }
  }

  ByteBufferWriter<ImmutableRTree> finish(SegmentWriteOutMedium medium) throws IOException {
    if (tree.getSize() == 0) {
      // Druid cannot read an empty tree back, so it gets a point that no row has.
      tree.insert(new float[COORDINATES], tree.getBitmapFactory().makeEmptyMutableBitmap());
    }
    ByteBufferWriter<ImmutableRTree> writer =
        new ByteBufferWriter<>(medium, new ImmutableRTreeObjectStrategy(tree.getBitmapFactory()));
    writer.open();
    writer.write(ImmutableRTree.newImmutableFromMutable(tree));
    return writer;
  }
}
