import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.regex.Pattern;

/** A sound CometD consumer on the standard library. That reads no JSON, so it hands on each reply whole. */
public class Consumer {
    static final Path POSITION = Path.of(setting("STATE_DIR"), "position");
    static final HttpClient CLIENT =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).cookieHandler(new CookieManager()).build();

    static String session;
    static int failures;

    static String setting(String name) {
        return System.getenv("ORGSIM_" + name);
    }

    /** The last value of that name, or null. */
    static String value(String json, String name) {
        var found = Pattern.compile("\"" + name + "\":\"?([^\",}]+)").matcher(json).results();
        return found.map(match -> match.group(1)).reduce((first, second) -> second).orElse(null);
    }

    static void pause(int count) throws InterruptedException {
        Thread.sleep(100L << Math.min(count, 9));
    }

    static String post(String url, String body, String... headers) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofMinutes(2)).headers(headers);
        var reply = CLIENT.send(request.POST(HttpRequest.BodyPublishers.ofString(body)).build(), HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() != 200) throw new IOException(reply.statusCode() + "::" + reply.body());
        return reply.body();
    }

    static String send(String channel, String fields) throws IOException, InterruptedException {
        var reply = post(value(session, "instance_url") + "/cometd/62.0", "[{\"channel\":\"/meta/" + channel + "\"," + fields + "}]",
                         "content-type", "application/json", "authorization", "Bearer " + value(session, "access_token"));
        if (!"true".equals(value(reply, "successful")) || reply.contains("\"/meta/disconnect\"")) throw new IOException(reply);
        return reply;
    }

    static void handOn(String reply) throws IOException, InterruptedException {
        for (int tries = 0;; tries++) {
            try {
                post(setting("TARGET_URL"), reply, "content-type", "application/json");
                break;
            } catch (IOException error) {
                pause(tries);
            }
        }
        var fresh = Files.writeString(POSITION.resolveSibling("position.new"), value(reply, "replayId"));
        Files.move(fresh, POSITION, StandardCopyOption.ATOMIC_MOVE);
        failures = 0;
    }

    static void consume() throws IOException, InterruptedException {
        if (session == null)
            session = post(setting("LOGIN_URL") + "/services/oauth2/token",
                           "grant_type=client_credentials&client_id=" + setting("CLIENT_ID") + "&client_secret=" + setting("CLIENT_SECRET"),
                           "content-type", "application/x-www-form-urlencoded");
        var greeting = send("handshake", "\"version\":\"1.0\",\"supportedConnectionTypes\":[\"long-polling\"]");
        var client = "\"clientId\":\"" + value(greeting, "clientId") + "\"";
        var channel = "\"" + setting("CHANNEL") + "\"";
        var from = Files.exists(POSITION) ? Files.readString(POSITION) : "-2";
        try {
            send("subscribe", client + ",\"subscription\":" + channel + ",\"ext\":{\"replay\":{" + channel + ":" + from + "}}");
            for (;;) {
                var reply = send("connect", client + ",\"connectionType\":\"long-polling\"");
                if (value(reply, "replayId") != null) handOn(reply);
            }
        } finally {
            try {
                send("disconnect", client);
            } catch (IOException goodbye) {
                // Even the org's consent is reported so.
            }
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        for (;; pause(failures++)) {
            try {
                consume();
            } catch (IOException error) {
                System.out.println("The subscription ended: " + error);
                if (error.toString().contains("401::")) session = null;
                if (error.toString().contains("400::The replayId")) Files.deleteIfExists(POSITION);
            }
        }
    }
}
