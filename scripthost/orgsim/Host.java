package orgsim;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * The child that runs a flow's scripts and stylesheets, on the protocol of the exec step.
 *
 * A line with `programs` begins a deployment and gets no answer. Every other line is a message for one of those
 * programs. The process outlives its deployment, and only compiled code passes from one to the next.
 */
public final class Host {
    private Host() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        PrintStream printed = new PrintStream(Log.PRINTED, true, StandardCharsets.UTF_8);
        System.setIn(InputStream.nullInputStream());
        System.setOut(printed);
        System.setErr(printed);
        // A script that never returns would otherwise keep the process after orgsim was killed.
        ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(Host::halt));

        for (String line; (line = in.readLine()) != null;) {
            Map<String, Object> request = Json.readObject(line);
            if (request.containsKey("programs")) {
                Deployment.replace(request);
                continue;
            }
            StringBuilder answer = Json.write(new StringBuilder(), Deployment.current().answer(request));
            out.write(answer.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        }
        halt();
    }

    /** Threads that a script has left behind do not hold it up. */
    private static void halt() {
        Runtime.getRuntime().halt(0);
    }
}
