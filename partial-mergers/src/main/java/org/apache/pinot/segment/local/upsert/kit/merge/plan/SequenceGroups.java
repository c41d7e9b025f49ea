package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.LastChange;
import org.apache.pinot.segment.local.upsert.kit.merge.row.SequenceGroup;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;

/** Which columns follow a version of their own, and which hold the versions. */
final class SequenceGroups {
  private final Map<Column, List<Column>> ofMembers = new HashMap<>();
  private final Map<Column, List<Column>> ofVersions = new HashMap<>();
  private final Columns columns;
  private final Table table;
  private final Claims claims;
  private final Problems problems;
  private final Binding binding;

  SequenceGroups(Binding binding) {
    this.binding = binding;
    table = binding.table;
    columns = binding.columns;
    claims = binding.claims;
    problems = binding.problems;
    bind(binding.settings, binding.description);
  }

  boolean isVersion(Column column) {
    return ofVersions.containsKey(column);
  }

  boolean isMember(Column column) {
    return ofMembers.containsKey(column);
  }

  /** The versions of the column's group, in the order in which they count; empty outside any. */
  List<Column> versionsOf(Column column) {
    return ofVersions.getOrDefault(column, ofMembers.getOrDefault(column, List.of()));
  }

  static String nameOf(List<Column> versions) {
    return versions.stream().map(version -> version.name).collect(Collectors.joining(","));
  }

  /** The group of these versions, with a place in the state for the times that it needs. */
  SequenceGroup merging(List<Column> versions, List<ColumnMerger> members) {
    StateContents state = binding.description.state().orElse(null);
    if (state == null || !binding.defaults.keepsTimes()) {
      return new SequenceGroup(versions, members, null, Map.of());
    }
    String name = nameOf(versions);
    String key = Setting.SEQUENCE.key + name;
    LastChange change = new LastChange(name, "sequence");
    state.keepTimes(key, change.tag, versions.get(0), 0);
    Map<Column, Integer> lagTags = new HashMap<>();
    for (ColumnMerger member : members) {
      if (member.followsItsGroup() && binding.defaults.keepsTimesOfPassedColumns()) {
        int tag = ColumnTimes.tag(member.column.name, "following " + name);
        state.keepTimes(key, tag, member.column, 0);
        lagTags.put(member.column, tag);
      }
    }
    return new SequenceGroup(versions, members, change, lagTags);
  }

  private void bind(Settings settings, Description description) {
    Map<Settings.ForColumn<List<String>>, List<Column>> found = new LinkedHashMap<>();
    settings.groups.forEach(group -> found.put(group, bindVersions(group.key, group.column)));
    found.forEach(
        (group, versions) -> {
          Set<Column> members = new HashSet<>();
          for (String name : group.value.orElse(List.of())) {
            claims
                .find(group.key, name)
                .filter(member -> !versions.isEmpty() && acceptMember(group.key, versions, member))
                .ifPresent(members::add);
          }
          if (!versions.isEmpty()) {
            description.setting(Setting.SEQUENCE.key + nameOf(versions), Columns.names(members));
          }
        });
  }

  private List<Column> bindVersions(String key, String typed) {
    List<String> names =
        columns.matching(typed).isEmpty()
            ? Splitter.on(',').trimResults().splitToList(typed)
            : List.of(typed);
    List<Column> versions =
        names.stream()
            .flatMap(name -> claims.find(key, name).stream())
            .distinct()
            .filter(version -> acceptVersion(key, version))
            .collect(Collectors.toUnmodifiableList());
    versions.forEach(version -> ofVersions.put(version, versions));
    return versions;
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

    return true;
  }

  private boolean acceptMember(String key, List<Column> versions, Column member) {
    if (versions.contains(member) || !claims.isOrdinary(key, member)) {
      return false;
    }
    // Rules have claimed nothing yet, so any owner is one that rules a group out.
    Optional<String> owner = claims.ownerOf(member);
    List<Column> other = ofMembers.getOrDefault(member, versions);
    if (owner.isPresent() || !other.equals(versions)) {
      claims.reportConflict(key, member, owner.orElse(Setting.SEQUENCE.key + nameOf(other)));
      return false;
    }
    ofMembers.put(member, versions);
    return true;
  }
}
