package org.apache.pinot.segment.local.upsert.kit.debezium;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Transactions that overlap, so that the order of commits is not that of the log. */
final class Shop implements AutoCloseable {
  static final String TABLES =
      """
      CREATE TABLE customers (id bigint PRIMARY KEY, name text NOT NULL, email text DEFAULT 'none', bio text);
      ALTER TABLE customers ALTER bio SET STORAGE EXTERNAL;
      CREATE TABLE payments (id bigserial PRIMARY KEY, customer_id bigint NOT NULL, amount numeric);
      ALTER TABLE payments REPLICA IDENTITY FULL;
      CREATE TABLE signals (id text PRIMARY KEY, type text, data text);
      CREATE TABLE marks (id serial PRIMARY KEY);
      INSERT INTO customers SELECT n, 'c' || n, NULL, repeat('b' || n, 1500) FROM generate_series(1, 40) n;
      INSERT INTO payments (customer_id, amount) SELECT n % 8, n / 8.0 FROM generate_series(1, 1200) n;
      """;

  private static final int WRITERS = 3;
  private static final String DEADLOCK = "40P01";

  private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
  private final List<CompletableFuture<Void>> writers;
  private volatile boolean isOpen = true;

  Shop(Postgres postgres) {
    writers =
        IntStream.range(0, WRITERS)
            .mapToObj(
                seed ->
                    CompletableFuture.runAsync(() -> write(postgres, new Random(seed)), threads))
            .toList();
  }

  private void write(Postgres postgres, Random random) {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (isOpen) {
        try {
          for (int left = 1 + random.nextInt(4); left > 0; left--) {
            statement.execute(
                change(random) + "; SELECT pg_sleep(" + random.nextInt(20) / 1000.0 + ")");
          }
          connection.commit();
        } catch (SQLException e) {
          if (!DEADLOCK.equals(e.getSQLState())) {
            throw e;
          }
          connection.rollback();
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Customers 31 to 40, and the payments of 6 and 7, get no change. */
  private static String change(Random random) {
    int id = 1 + random.nextInt(30);
    int payer = random.nextInt(6);
    String amount =
        random.nextInt(10) == 0 ? "NULL" : random.nextInt(50_000) + "e-" + random.nextInt(4);
    String payment = " WHERE customer_id < 6 AND id = " + random.nextInt(1500);
    return switch (random.nextInt(10)) {
      case 0 -> "DELETE FROM customers WHERE id = " + id;
      case 1, 2 ->
          "INSERT INTO customers VALUES (%d, 'new', 'n@example.com', repeat('n%d', 1500)) ON CONFLICT DO NOTHING"
              .formatted(id, random.nextInt(99));
      case 3 -> "UPDATE customers SET email = NULL WHERE id = " + id;
      case 4 ->
          "UPDATE customers SET name = 'n%d', email = 'e%<d' WHERE id = %d"
              .formatted(random.nextInt(999), id);
      case 5 -> "UPDATE payments SET amount = " + amount + payment;
      case 6 -> "UPDATE payments SET customer_id = " + payer + payment;
      case 7 -> "DELETE FROM payments" + payment;
      default ->
          "INSERT INTO payments (customer_id, amount) VALUES (" + payer + ", " + amount + ")";
    };
  }

  @Override
  public void close() {
    isOpen = false;
    threads.shutdown();
    writers.forEach(CompletableFuture::join);
  }
}
