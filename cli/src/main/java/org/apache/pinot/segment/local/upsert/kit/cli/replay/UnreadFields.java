package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputFormat;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.utils.IngestionUtils;

/** Pinot passes over fields that the table does not read, so a misspelt one shows only as NULLs. */
final class UnreadFields {
  private static final int MOST_NAMED = 10;

  private final Set<String> read;
  private final Set<String> unread = new LinkedHashSet<>();

  UnreadFields(TableDefinition table) {
    read = IngestionUtils.getFieldsForRecordExtractor(table.config(), table.schema());
  }

  void observe(InputEvent event) {
    // To Pinot an empty set means every field.
    if (!read.isEmpty()) {
      for (String name : event.fields().keySet()) {
        if (unread.size() <= MOST_NAMED
            && !read.contains(name)
            && !InputFormat.isRecordColumn(name)) {
          unread.add(name);
        }
      }
    }
  }

  Optional<String> summary() {
    if (unread.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        unread.stream()
            .limit(MOST_NAMED)
            .map(
                name ->
                    StringUtils.abbreviate(name, 60)
                        + Names.nearest(name, read)
                            .map(one -> " (it reads " + one + ")")
                            .orElse(""))
            .collect(
                joining(
                    ", ",
                    "fields that the table does not read: ",
                    unread.size() > MOST_NAMED ? " and more" : "")));
  }
}
