package org.apache.pinot.segment.local.upsert.kit.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.util.Set;
import org.apache.pinot.segment.local.realtime.impl.forward.FixedByteMVMutableForwardIndex;
import org.apache.pinot.segment.local.upsert.kit.release.ArrayRoom;
import org.apache.pinot.segment.local.upsert.kit.release.Member;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.objectweb.asm.Type;

/** The archive against the released jars of Pinot. */
class LinkageIT {
  @ParameterizedTest
  @EnumSource(PinotRelease.class)
  void everyReferenceResolves(PinotRelease release) throws IOException {
    try (ClassFiles classes = new ClassFiles(release.toString())) {
      Linkage linkage = new Linkage(classes);
      assertThat(linkage.brokenReferences()).isEmpty();
      assertThat(Member.values())
          .allMatch(member -> member.in(release).map(linkage::has).orElse(true));
      assertThat(
              classes
                  .find(Type.getInternalName(FixedByteMVMutableForwardIndex.class))
                  .orElseThrow()
                  .fields)
          .anyMatch(field -> ArrayRoom.FIELDS.contains(field.name) && field.desc.equals("I"));
    }
  }

  @ParameterizedTest
  @EnumSource(value = PinotRelease.class, mode = EnumSource.Mode.EXCLUDE, names = "V1_5")
  void noOverrideIsLostOrGainedByChance(PinotRelease release) throws IOException {
    assertThat(overridesOn(release.toString()))
        .containsExactlyInAnyOrderElementsOf(overridesOn("1.5"));
  }

  @Test
  void theseChecksFindWhatAnUnsupportedReleaseBreaks() throws IOException {
    assertThat(Sets.difference(overridesOn("1.5"), overridesOn("1.4")))
        .anyMatch(lost -> lost.contains("OffHeapTableUpsertMetadataManager.init("));
    try (ClassFiles classes = new ClassFiles("1.4")) {
      assertThat(new Linkage(classes).brokenReferences())
          .anyMatch(
              broken ->
                  broken.startsWith("class ") && broken.endsWith("SegmentOperationsThrottlerSet"))
          .anyMatch(broken -> broken.contains("UpsertConfig.isEnableCommitTimeCompaction"));
    }
  }

  private static Set<String> overridesOn(String release) throws IOException {
    try (ClassFiles classes = new ClassFiles(release)) {
      return new Linkage(classes).overrides();
    }
  }
}
