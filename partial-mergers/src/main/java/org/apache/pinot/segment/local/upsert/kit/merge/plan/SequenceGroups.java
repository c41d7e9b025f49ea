package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.jspecify.annotations.Nullable;

/** Which columns follow a version of their own, and which hold the versions. */
final class SequenceGroups {
  private final Map<Column, Column> versionOf = new HashMap<>();
  private final Set<Column> versions = new LinkedHashSet<>();
  private final Table table;
  private final Claims claims;
  private final Problems problems;

  SequenceGroups(Binding binding) {
    table = binding.table;
    claims = binding.claims;
    problems = binding.problems;
    bind(binding.settings, binding.description);
  }

  boolean isVersion(Column column) {
    return versions.contains(column);
  }

  boolean isMember(Column column) {
    return versionOf.containsKey(column);
  }

  /** The version that a member follows, or a version itself; null outside any group. */
  @Nullable Column versionOf(Column column) {
    return isVersion(column) ? column : versionOf.get(column);
  }

  private void bind(Settings settings, Description description) {
    Map<Settings.ForColumn<List<String>>, Column> found = new LinkedHashMap<>();
    for (Settings.ForColumn<List<String>> group : settings.groups) {
      claims
          .find(group.key, group.column)
          .filter(version -> acceptVersion(group.key, version))
          .ifPresent(version -> found.put(group, version));
    }
    for (Settings.ForColumn<List<String>> group : settings.groups) {
      Column version = found.get(group);
      Set<Column> members = new HashSet<>();
      for (String name : group.value.orElse(List.of())) {
        claims
            .find(group.key, name)
            .filter(member -> version != null && acceptMember(group.key, version, member))
            .ifPresent(members::add);
      }
      if (version != null) {
        description.setting(Setting.SEQUENCE.key + version.name, Columns.names(members));
      }
    }
  }

  private boolean acceptVersion(String key, Column version) {
    // A comparison column can serve too: it is read here, and carried as ever.
    if (!table.comparisonColumns.contains(version.name)) {
      if (!claims.claim(key, version)) {
        return false;
      }
      claims.requireNullable(key, version);
    }
    if (!version.isOrdered()) {
      problems.add(
          key,
          "'"
              + version.name
              + "' is "
              + FieldTypes.typeOf(version.field)
              + " and cannot be a version",
          "Use a single-value column of numbers, timestamps, text or bytes");
    }
    versions.add(version);
    return true;
  }

  private boolean acceptMember(String key, Column version, Column member) {
    if (member.equals(version) || !claims.isOrdinary(key, member)) {
      return false;
    }
    // Rules have claimed nothing yet, so any owner is one that rules a group out.
    Optional<String> owner = claims.ownerOf(member);
    Column other = versionOf.getOrDefault(member, version);
    if (owner.isPresent() || !other.equals(version)) {
      claims.reportConflict(key, member, owner.orElse(Setting.SEQUENCE.key + other.name));
      return false;
    }
    versionOf.put(member, version);
    return true;
  }
}
