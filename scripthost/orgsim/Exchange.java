package orgsim;

import com.sap.gateway.ip.core.customdev.util.Message;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.camel.component.ahc.AhcOperationFailedException;

/**
 * One try of one message, between the programs that see it.
 *
 * orgsim holds a header or property as JSON. Where a script has stored any other object, orgsim gets its text, and
 * the next script gets the object back as long as that text is unchanged.
 */
final class Exchange {
    private static final String CAUGHT = "CamelExceptionCaught";

    private final Values headers = new Values("headers");
    private final Values properties = new Values("properties");
    private Map<String, Object> attachments = new LinkedHashMap<>();
    private Program.Failure failure;
    private Object body;

    private static final class Values {
        private final String key;
        private final Map<String, Object> objects = new HashMap<>();
        private Map<String, Object> plain = Map.of();

        Values(String key) {
            this.key = key;
        }

        @SuppressWarnings("unchecked")
        Map<String, Object> open(Map<String, Object> request, Map<String, Object> into) {
            Map<String, Object> given = (Map<String, Object>) request.get(key);
            objects.keySet().removeIf(name -> !Objects.equals(given.get(name), plain.get(name)));
            plain = given;
            into.putAll(given);
            into.putAll(objects);
            return into;
        }

        /** Answers with what has changed, where null removes a name. */
        void close(Map<?, ?> values, Map<String, Object> answer) {
            Map<String, Object> now = new LinkedHashMap<>(), changes = new LinkedHashMap<>();
            objects.clear();
            values.forEach((name, value) -> {
                if (value == null || CAUGHT.equals(name))
                    return;
                boolean isPlain = value instanceof String || value instanceof Integer || value instanceof Boolean ||
                                  value == plain.get(name);
                now.put(name.toString(), isPlain ? value : Conversions.describe(value));
                if (!isPlain)
                    objects.put(name.toString(), value);
            });
            for (String name : plain.keySet())
                if (!now.containsKey(name))
                    changes.put(name, null);
            now.forEach((name, value) -> {
                if (!value.equals(plain.get(name)))
                    changes.put(name, value);
            });
            plain = now;
            answer.put(key, changes);
        }
    }

    Message open(Map<String, Object> request) {
        String encoded = (String) request.get("bodyBase64");
        body = encoded == null ? request.get("body") : Base64.getDecoder().decode(encoded);
        Message message = new Message();
        message.setBody(body instanceof byte[] ? ((byte[]) body).clone() : body);
        message.setHeaders(headers.open(request, new TreeMap<>(String.CASE_INSENSITIVE_ORDER)));
        message.setProperties(properties.open(request, new LinkedHashMap<>()));
        message.setAttachments(attachments);
        message.getProperties().putIfAbsent("SAP_MessageProcessingLogID", request.get("id"));
        if (request.get("caught") != null)
            message.setProperty(CAUGHT, caught((Map<?, ?>) request.get("caught")));
        return message;
    }

    private Throwable caught(Map<?, ?> error) {
        String text = (String) error.get("text");
        if (failure != null && failure.code.equals(error.get("code")) && failure.getCause() != null)
            return new javax.script.ScriptException(failure.getMessage())
                .initCause(failure.getCause());
        if (error.get("reply") != null)
            return new AhcOperationFailedException(text, (Integer) error.get("status"), (String) error.get("reply"));
        return Boolean.TRUE.equals(error.get("connectivity")) ? new java.net.ConnectException(text) : new Exception(text);
    }

    void failed(Program.Failure why) {
        failure = why;
    }

    void close(Message message, Map<String, Object> answer) throws Program.Failure {
        try {
            if (message.getBody() != body)
                putBody(message.getBody(), answer);
            headers.close(message.getHeaders(), answer);
            properties.close(message.getProperties(), answer);
            attachments = message.getAttachments();
        } catch (RuntimeException | StackOverflowError thrown) {
            throw new Program.Failure("SCRIPT_FAILED", "the message that the script returned", 0, thrown.toString(), thrown);
        }
    }

    private static void putBody(Object value, Map<String, Object> answer) {
        byte[] bytes = value == null ? new byte[0] : Conversions.bytes(value);
        String text = new String(bytes, StandardCharsets.UTF_8);
        if (Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8)))
            answer.put("body", text);
        else
            answer.put("bodyBase64", Base64.getEncoder().encodeToString(bytes));
    }
}
