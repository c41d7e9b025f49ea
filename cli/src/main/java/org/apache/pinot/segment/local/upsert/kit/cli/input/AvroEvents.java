package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Conversions;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.jspecify.annotations.Nullable;

/** Streams events from an Avro container file. A record's number stands for its line. */
final class AvroEvents {
  private AvroEvents() {}

  static void read(InputStream in, String source, Predicate<InputEvent> sink) {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    long number = 0;
    try (DataFileStream<Object> records =
        new DataFileStream<>(in, new GenericDatumReader<>(null, null, model))) {
      while (records.hasNext()) {
        number++;
        InputEvent event =
            records.next() instanceof GenericRecord fields
                ? InputEvent.of(number, fieldsOf(fields))
                : InputEvent.unreadable(number, "an event must be an Avro record");
        if (!sink.test(event)) {
          return;
        }
      }
      requireEnd(records, source, number);
    } catch (IOException e) {
      throw Mistake.unreadable(source, e);
    } catch (AvroRuntimeException e) {
      throw new Mistake(
          "cannot read " + source + " after record " + number + ": " + Text.reason(e), e);
    }
  }

  /**
   * The reader first takes a block that was cut off for the end, and then has records left over.
   */
  private static void requireEnd(DataFileStream<Object> records, String source, long number) {
    if (records.hasNext()) {
      throw new Mistake(source + " was cut off after record " + number);
    }
  }

  private static Map<String, Object> fieldsOf(GenericRecord fields) {
    Map<String, Object> values = new LinkedHashMap<>();
    fields
        .getSchema()
        .getFields()
        .forEach(field -> values.put(field.name(), plain(fields.get(field.pos()))));
    return values;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof GenericRecord nested) {
      return fieldsOf(nested);
    } else if (value instanceof Map<?, ?> entries) {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      entries.forEach((key, each) -> map.put(key.toString(), plain(each)));
      return map;
    } else if (value instanceof Collection<?> elements) {
      return elements.stream().map(AvroEvents::plain).toList();
    } else if (value instanceof GenericFixed fixed) {
      return fixed.bytes();
    }
    return value instanceof CharSequence || value instanceof GenericEnumSymbol
        ? value.toString()
        : value;
  }
}
