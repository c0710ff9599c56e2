package orgsim;

import com.sap.it.api.msglog.MessageLog;
import com.sap.it.api.msglog.MessageLogFactory;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a script writes to the message log or prints, for the journal. */
public final class Log implements MessageLog, MessageLogFactory {
    static final ByteArrayOutputStream PRINTED = new ByteArrayOutputStream();

    private final Set<String> secrets = new HashSet<>();
    private List<Map<String, String>> entries = new ArrayList<>();

    void hide(String secret) {
        if (!secret.isEmpty())
            secrets.add(secret);
    }

    String masked(String text) {
        for (String secret : secrets)
            text = text.replace(secret, "***");
        return text;
    }

    private void add(String form, String name, Object value) {
        entries.add(Map.of("form", form, "name", String.valueOf(name), "body", masked(String.valueOf(value))));
    }

    List<Map<String, String>> drain() {
        if (PRINTED.size() > 0)
            add("output", "println", PRINTED.toString(StandardCharsets.UTF_8).stripTrailing());
        PRINTED.reset();
        List<Map<String, String>> drained = entries;
        entries = new ArrayList<>();
        return drained;
    }

    @Override
    public MessageLog getMessageLog(Object message) {
        return this;
    }

    @Override
    public void addAttachmentAsString(String name, String text, String mediaType) {
        add("attachment", name, text);
    }

    @Override
    public void addCustomHeaderProperty(String name, String value) {
        add("header", name, value);
    }

    @Override
    public void setStringProperty(String name, String value) {
        add("property", name, value);
    }

    @Override
    public void setBooleanProperty(String name, Boolean value) {
        add("property", name, value);
    }

    @Override
    public void setIntegerProperty(String name, Integer value) {
        add("property", name, value);
    }

    @Override
    public void setLongProperty(String name, Long value) {
        add("property", name, value);
    }

    @Override
    public void setFloatProperty(String name, Float value) {
        add("property", name, value);
    }

    @Override
    public void setDoubleProperty(String name, Double value) {
        add("property", name, value);
    }

    @Override
    public void setDateProperty(String name, Date value) {
        add("property", name, value);
    }
}
