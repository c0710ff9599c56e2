package orgsim;

import com.sap.gateway.ip.core.customdev.util.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** One start of one flow: its programs, what they may look up, and its messages under way. */
public final class Deployment {
    private static final Properties SYSTEM_PROPERTIES = (Properties) System.getProperties().clone();
    private static final TimeZone ZONE = TimeZone.getDefault();
    private static final Locale LOCALE = Locale.getDefault();
    private static Deployment current;

    private final Map<String, Object> setup;
    private final List<Program> programs = new ArrayList<>();
    private final Map<Object, Exchange> exchanges = new HashMap<>();
    private final Log log = new Log();

    private Deployment(Map<String, Object> setup) {
        this.setup = setup;
        Map<Object, Script> scripts = new HashMap<>();
        for (Map<String, Object> program : this.<List<Map<String, Object>>>get("programs")) {
            String file = (String) program.get("file"), source = (String) program.get("source");
            if (program.get("language").equals("xslt")) {
                programs.add(new Stylesheet(file, source, (String) program.get("path"), (Boolean) program.get("asText")));
                continue;
            }
            Script script =
                scripts.computeIfAbsent(List.of(file, source), key -> new Script(file, source, get("jars")));
            programs.add(message -> script.run((String) program.get("function"), message, log));
        }
    }

    /** Takes back what the scripts of the last deployment changed in the JVM. */
    static void replace(Map<String, Object> setup) {
        System.setProperties((Properties) SYSTEM_PROPERTIES.clone());
        TimeZone.setDefault(ZONE);
        Locale.setDefault(LOCALE);
        Script.forgetClasses();
        current = new Deployment(setup);
    }

    public static Deployment current() {
        return current;
    }

    @SuppressWarnings("unchecked")
    private <T> T get(String key) {
        return (T) setup.get(key);
    }

    /** The `user` and `password` under an alias, or null. As in orgsim, case and punctuation do not count. */
    public Map<String, String> credential(String alias) {
        String folded = String.valueOf(alias).toLowerCase(Locale.ROOT).replaceAll("\\(.*?\\)|[^a-z0-9]", "");
        Map<String, String> found = this.<Map<String, Map<String, String>>>get("credentials").get(folded);
        if (found != null)
            log.hide(found.get("password"));
        return found;
    }

    /** `from` and `to` are AGENCY:IDENTIFIER. Gives null if no group has the value. */
    public String mappedValue(String from, String value, String to) {
        for (Map<String, String> group : this.<List<Map<String, String>>>get("valueMappings"))
            if (value != null && value.equals(group.get(from)) && group.containsKey(to))
                return group.get(to);
        return null;
    }

    Map<String, Object> answer(Map<String, Object> request) {
        exchanges.keySet().removeAll((List<?>) request.get("ended"));
        Exchange exchange = exchanges.computeIfAbsent(request.get("exchange"), key -> new Exchange());
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("id", request.get("id"));
        try {
            Message message = programs.get((Integer) request.get("program")).run(exchange.open(request));
            exchange.close(message, answer);
        } catch (Program.Failure failure) {
            exchange.failed(failure);
            answer.put("error", Map.of("code", failure.code, "text", log.masked(failure.getMessage())));
        }
        answer.put("logs", log.drain());
        return answer;
    }
}
