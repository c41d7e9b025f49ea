package org.apache.pinot.segment.local.upsert.kit.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UuidTextTest {
  private static final KeyHash HASH = new KeyHash(1);

  @ParameterizedTest
  @CsvSource({"LOWER_CASE,[0-9a-f]", "ANY_CASE,[0-9a-fA-F]"})
  void anyCharacterInAnyPlaceIsReadAsTheJdkReadsIt(UuidText packer, String digit) {
    Pattern shape = Pattern.compile("d{8}(-d{4}){3}-d{12}".replace("d", digit));
    EncodedKey packed = new EncodedKey();
    EncodedKey expected = new EncodedKey();
    for (int place = 0; place < 36; place++) {
      for (char character = 0; character < 0x180; character++) {
        char[] characters = "09af60f9-a0f9-9fa0-0a9f-f09a1234bcde".toCharArray();
        characters[place] = character;
        String text = new String(characters);
        boolean isUuid = shape.matcher(text).matches();
        for (Object form : List.of(text, text.getBytes(StandardCharsets.ISO_8859_1))) {
          assertThat(packer.pack(form, HASH, packed)).as(text).isEqualTo(isUuid);
          if (isUuid) {
            UUID uuid = UUID.fromString(text);
            HASH.pair(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits(), expected);
            assertThat(packed.isSameAs(expected)).as(text).isTrue();
          }
        }
      }
    }
  }
}
