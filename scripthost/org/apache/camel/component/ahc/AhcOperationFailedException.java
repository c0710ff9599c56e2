package org.apache.camel.component.ahc;

/** What an error handler finds after an HTTP reply outside 2xx. Scripts know it by this name. */
public class AhcOperationFailedException extends Exception {
    private static final long serialVersionUID = 1;
    private final int status;
    private final String reply;

    public AhcOperationFailedException(String text, int status, String reply) {
        super(text);
        this.status = status;
        this.reply = reply;
    }

    public int getStatusCode() {
        return status;
    }

    /** orgsim does not keep the reason phrase of a reply. */
    public String getStatusText() {
        return "HTTP " + status;
    }

    public String getResponseBody() {
        return reply;
    }
}
