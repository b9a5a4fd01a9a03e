import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Four clients of an H2 database in memory. Each line of input is a number of milliseconds to run
 * for, and is answered with the number of transactions.
 */
final class Bank {
    private static final String URL = "jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000";
    private static final int CLIENTS = 4;
    private static final int ACCOUNTS = 20_000;

    private Bank() {
    }

    private static long transact(long untilNs) throws SQLException {
        Random random = new Random();
        long count = 0;
        try (Connection connection = DriverManager.getConnection(URL);
            PreparedStatement pay = connection.prepareStatement(
                "update account set balance = balance + 1 where id = ?");
            PreparedStatement sum = connection.prepareStatement(
                "select sum(balance) from account where id between ?1 and ?1 + 20")) {
            for (; System.nanoTime() < untilNs; count++) {
                pay.setInt(1, random.nextInt(ACCOUNTS));
                pay.executeUpdate();
                sum.setInt(1, random.nextInt(ACCOUNTS));
                try (ResultSet rows = sum.executeQuery()) {
                    rows.next();
                }
            }
        }
        return count;
    }

    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(URL);
            Statement statement = connection.createStatement()) {
            statement.execute("create table account (id int primary key, balance bigint)");
            statement.execute("insert into account select x, 0 from system_range(0, "
                + ACCOUNTS + ")");
        }
        System.out.println("ready");
        ExecutorService pool = Executors.newFixedThreadPool(CLIENTS);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            long untilNs = System.nanoTime() + Long.parseLong(line) * 1_000_000;
            List<Callable<Long>> clients = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                clients.add(() -> transact(untilNs));
            }
            long count = 0;
            for (Future<Long> done : pool.invokeAll(clients)) {
                count += done.get();
            }
            System.out.println(count);
        }
        pool.shutdown();
    }
}
