package orgsim;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON of the protocol. The JDK has no reader, and orgsim sends nothing malformed. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> readObject(String line) {
        return (Map<String, Object>) new Json(line).value();
    }

    private Object value() {
        switch (text.charAt(at)) {
        case '{':
            Map<String, Object> object = new LinkedHashMap<>();
            while (hasMember('}')) {
                String key = string();
                at++;
                object.put(key, value());
            }
            return object;
        case '[':
            List<Object> list = new ArrayList<>();
            while (hasMember(']'))
                list.add(value());
            return list;
        case '"':
            return string();
        default:
            return word();
        }
    }

    /** Passes the bracket or comma before a member, or else the closing bracket. */
    private boolean hasMember(char closing) {
        if (text.charAt(at++) == closing)
            return false;
        if (text.charAt(at) != closing)
            return true;
        at++;
        return false;
    }

    private Object word() {
        int start = at;
        while (",]}".indexOf(text.charAt(at)) < 0)
            at++;
        String word = text.substring(start, at);
        if (word.equals("null"))
            return null;
        if (word.equals("true") || word.equals("false"))
            return Boolean.valueOf(word);
        if (word.contains(".") || word.contains("e"))
            return Double.valueOf(word);
        long number = Long.parseLong(word);
        return number == (int) number ? (Object) (int) number : (Object) number;
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (int start = ++at;;) {
            char next = text.charAt(at++);
            if (next != '"' && next != '\\')
                continue;
            out.append(text, start, at - 1);
            if (next == '"')
                return out.toString();
            char escape = text.charAt(at++);
            if (escape == 'u')
                out.append((char) Integer.parseInt(text, at, at += 4, 16));
            else
                out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(escape)));
            start = at;
        }
    }

    static StringBuilder write(StringBuilder out, Object value) {
        String comma = "";
        if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(write(out.append(comma), entry.getKey()).append(':'), entry.getValue());
                comma = ",";
            }
            return out.append('}');
        }
        if (value instanceof List) {
            out.append('[');
            for (Object member : (List<?>) value) {
                write(out.append(comma), member);
                comma = ",";
            }
            return out.append(']');
        }
        return value instanceof String ? quote(out, (String) value) : out.append(value);
    }

    private static StringBuilder quote(StringBuilder out, String text) {
        int start = 0;
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next >= ' ' && next != '"' && next != '\\')
                continue;
            out.append(text, start, i).append('\\');
            if (next >= ' ')
                out.append(next);
            else
                out.append(next < 16 ? "u000" : "u00").append(Integer.toHexString(next));
            start = i + 1;
        }
        return out.append(text, start, text.length()).append('"');
    }
}
