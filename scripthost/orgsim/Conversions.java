package orgsim;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.Function;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Document;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** The types in which a script can ask for a body or a header. Text is UTF-8. */
public final class Conversions {
    private static final Map<Class<?>, Function<Object, Object>> TO = Map.ofEntries(
        Map.entry(String.class, Conversions::text),
        Map.entry(byte[].class, Conversions::bytes),
        Map.entry(InputStream.class, value -> new ByteArrayInputStream(bytes(value))),
        Map.entry(Reader.class, value -> new StringReader(text(value))),
        Map.entry(Document.class, Conversions::document),
        Map.entry(Node.class, Conversions::document),
        Map.entry(Integer.class, value -> Integer.valueOf(text(value))),
        Map.entry(int.class, value -> Integer.valueOf(text(value))),
        Map.entry(Long.class, value -> Long.valueOf(text(value))),
        Map.entry(Double.class, value -> Double.valueOf(text(value))),
        Map.entry(BigDecimal.class, value -> new BigDecimal(text(value))),
        Map.entry(Boolean.class, value -> Boolean.valueOf(text(value))));

    private Conversions() {}

    @SuppressWarnings("unchecked")
    public static <T> T to(Class<T> type, Object value) {
        if (value == null || type.isInstance(value))
            return (T) value;
        if (!TO.containsKey(type))
            throw new IllegalArgumentException("orgsim has no conversion to " + type.getName());
        return (T) TO.get(type).apply(value);
    }

    public static byte[] bytes(Object value) {
        if (value instanceof byte[])
            return (byte[]) value;
        if (value instanceof ByteArrayOutputStream)
            return ((ByteArrayOutputStream) value).toByteArray();
        try {
            return value instanceof InputStream ? ((InputStream) value).readAllBytes()
                                                : text(value).getBytes(StandardCharsets.UTF_8);
        } catch (IOException thrown) {
            throw new UncheckedIOException(thrown);
        }
    }

    static String text(Object value) {
        if (value instanceof InputStream)
            return describe(bytes(value));
        if (!(value instanceof Reader))
            return describe(value);
        try (StringWriter out = new StringWriter()) {
            ((Reader) value).transferTo(out);
            return out.toString();
        } catch (IOException thrown) {
            throw new UncheckedIOException(thrown);
        }
    }

    /** As text(), but it does not use up a stream. */
    static String describe(Object value) {
        if (value instanceof byte[] || value instanceof ByteArrayOutputStream)
            return new String(bytes(value), StandardCharsets.UTF_8);
        return value instanceof Node ? markup((Node) value) : String.valueOf(value);
    }

    private static String markup(Node node) {
        try {
            StringWriter out = new StringWriter();
            Transformer copy = TransformerFactory.newDefaultInstance().newTransformer();
            copy.setOutputProperty(OutputKeys.OMIT_XML_DECLARATION, "yes");
            copy.transform(new DOMSource(node), new StreamResult(out));
            return out.toString();
        } catch (TransformerException thrown) {
            throw new IllegalArgumentException(thrown);
        }
    }

    static InputSource xmlSource(Object value) {
        return value instanceof String ? new InputSource(new StringReader(((String) value).replaceFirst("^\uFEFF", "")))
                                       : new InputSource(new ByteArrayInputStream(bytes(value)));
    }

    private static Document document(Object value) {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setNamespaceAware(true);
            factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            return factory.newDocumentBuilder().parse(xmlSource(value));
        } catch (IOException | ParserConfigurationException | SAXException thrown) {
            throw new IllegalArgumentException(thrown);
        }
    }
}
