package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.helix.AccessOption;
import org.apache.helix.store.zk.ZkHelixPropertyStore;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.memory.Chore;
import org.apache.pinot.segment.local.upsert.kit.unapplied.Parcel;
import org.apache.pinot.segment.local.upsert.kit.unapplied.SealedBox;
import org.apache.pinot.segment.local.upsert.kit.unapplied.UnappliedEvents;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a partition's unapplied events to its new server after a rebalance, where the tool finds
 * them and an erasure reaches them. Servers share only ZooKeeper, so each sender has one node
 * there, in which the two take turns: the sender names the receiver, the receiver gives a key, the
 * sender seals a parcel with it, and the receiver takes that out. Only then does the sender delete
 * its lines.
 */
public final class Handover implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(Handover.class);
  private static final String TO = "to";
  private static final String KEY = "key";
  private static final String FILE = "file";
  private static final String SEALED = "sealed";
  private static final String TAKEN = "taken";
  private static final long BUSY_MS = 200;

  /** Below ZooKeeper's limit for a node. */
  private static final int MOST_CHARACTERS = 950_000;

  private final ZkHelixPropertyStore<ZNRecord> store;
  private final TableRecords records;
  private final String folder;
  private final String self;
  private final TableAssignment assignment;
  private final UnappliedEvents unapplied;
  private final Chore working = new Chore(TableWatch.THREAD, this::work);
  private @Nullable SealedBox box;
  private @Nullable Parcel sent;

  /** The last process may have left a node. */
  private boolean hasNode = true;

  private int quickTurns;

  public Handover(TableDataManager server, TableAssignment assignment, UnappliedEvents unapplied) {
    store = server.getHelixManager().getHelixPropertyStore();
    folder = TableRecords.ROOT + server.getTableName() + "/handover";
    self = server.getInstanceId();
    records = new TableRecords(server);
    this.assignment = assignment;
    this.unapplied = unapplied;
    working.runWithin(TableWatch.EVERY_MS);
  }

  private void work() throws IOException {
    try {
      quickTurns--;
      if (!unapplied.partitions().isEmpty() && records.isTableGone()) {
        unapplied.deleteAll();
      }
      for (String sender : senders()) {
        receive(folder + "/" + sender);
      }
      send(folder + "/" + self);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    } finally {
      working.runWithin(quickTurns > 0 ? BUSY_MS : TableWatch.EVERY_MS);
    }
  }

  private List<String> senders() {
    return Objects.requireNonNullElse(
        store.getChildNames(folder, AccessOption.PERSISTENT), List.of());
  }

  /** Whether a server has lines left for this one. */
  public boolean isArriving() {
    return senders().stream()
        .map(sender -> store.get(folder + "/" + sender, null, AccessOption.PERSISTENT))
        .anyMatch(node -> node != null && self.equals(node.getSimpleField(TO)));
  }

  private void receive(String path) throws GeneralSecurityException, IOException {
    Stat stat = new Stat();
    ZNRecord node = store.get(path, stat, AccessOption.PERSISTENT);
    if (node == null || !self.equals(node.getSimpleField(TO))) {
      return;
    }
    box = box == null ? new SealedBox() : box;
    Map<String, String> answer = new HashMap<>(Map.of(TO, self, KEY, box.address()));
    if (box.address().equals(node.getSimpleField(KEY))) {
      if (node.getSimpleField(SEALED) == null) {
        return;
      }
      unapplied.adopt(
          new Parcel(
              node.getSimpleField(FILE),
              Splitter.on('\n').splitToList(box.open(node.getSimpleField(SEALED)))));
      answer.put(TAKEN, "true");
    }
    write(path, answer, stat.getVersion());
  }

  private void send(String path) throws GeneralSecurityException, IOException {
    Optional<Integer> partition =
        unapplied.partitions().stream()
            .filter(each -> !assignment.heirsOf(each).isEmpty())
            .findFirst();
    List<String> heirs = partition.map(assignment::heirsOf).orElse(List.of());
    if (heirs.isEmpty()) {
      hasNode = hasNode && !store.remove(path, AccessOption.PERSISTENT);
      return;
    }
    hasNode = true;
    // Replicas that leave together are likely to choose different heirs.
    String heir = heirs.get(Math.floorMod(self.hashCode(), heirs.size()));
    Stat stat = new Stat();
    ZNRecord node = store.get(path, stat, AccessOption.PERSISTENT);
    if (node == null || !heir.equals(node.getSimpleField(TO))) {
      write(path, Map.of(TO, heir), -1);
    } else if (node.getSimpleField(KEY) != null && node.getSimpleField(SEALED) == null) {
      if (sent != null && node.getSimpleField(TAKEN) != null) {
        unapplied.remove(sent, false);
      }
      sent = null;
      post(path, partition.get(), node, stat.getVersion());
    }
  }

  private void post(String path, int partition, ZNRecord node, int version)
      throws GeneralSecurityException, IOException {
    Parcel parcel = unapplied.parcelOf(partition).orElse(null);
    if (parcel == null) {
      return;
    }
    String key = node.getSimpleField(KEY);
    String sealed = SealedBox.seal(key, String.join("\n", parcel.lines));
    if (sealed.length() > MOST_CHARACTERS) {
      LOGGER.warn("An unapplied event of partition {} is too large to move with it", partition);
      unapplied.remove(parcel, true);
    } else if (write(
        path,
        Map.of(TO, node.getSimpleField(TO), KEY, key, FILE, parcel.file, SEALED, sealed),
        version)) {
      sent = parcel;
    }
  }

  private boolean write(String path, Map<String, String> fields, int version) {
    quickTurns = (int) (2 * TableWatch.EVERY_MS / BUSY_MS);
    ZNRecord node = new ZNRecord(self);
    node.setSimpleFields(new HashMap<>(fields));
    return store.set(path, node, version, AccessOption.PERSISTENT);
  }

  @Override
  public void close() {
    working.end();
  }
}
