/** Prints a property that the user's own JAVA_TOOL_OPTIONS set. */
final class Kept {
    private Kept() {}

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("kept " + System.getProperty("mine"));
        Thread.sleep(600);
    }
}
