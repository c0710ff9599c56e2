package orgsim;

import com.sap.gateway.ip.core.customdev.util.Message;

/** A script or a stylesheet. */
interface Program {
    /** Gives the message that goes on. A Failure has its place and cause worded already. */
    Message run(Message message) throws Failure;

    /** Why a step failed. `thrown` is what an error handler's script finds, or null. */
    final class Failure extends Exception {
        private static final long serialVersionUID = 1;
        final String code;

        Failure(String code, String file, int line, String text, Throwable thrown) {
            super(file + (line > 0 ? ":" + line : "") + ": " + text, thrown);
            this.code = code;
        }
    }
}
