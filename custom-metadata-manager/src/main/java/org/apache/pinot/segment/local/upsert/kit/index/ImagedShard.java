package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;

/** What a {@link ShardDirectory} needs of a shard in order to write it to an image. */
interface ImagedShard {
  int depth();

  void writeTo(ImageOutput image) throws IOException;

  void readFrom(ImageInput image) throws IOException;
}
