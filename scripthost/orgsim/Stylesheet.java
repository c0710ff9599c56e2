package orgsim;

import com.sap.gateway.ip.core.customdev.util.Message;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.transform.ErrorListener;
import javax.xml.transform.Templates;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;

/** An XSLT stylesheet, run by Saxon-HE. Headers and properties are its parameters, as in Camel. */
final class Stylesheet implements Program, ErrorListener {
    private static final Map<Object, Templates> COMPILED = new HashMap<>();
    /** The message in hand. A compiled stylesheet outlives it, so its functions find it here. */
    private static Message current;

    private final String file, source, path;
    private final boolean givesText;
    private final List<TransformerException> errors = new ArrayList<>();
    private Templates templates;
    private XMLReader reader;

    /** `path` is where it finds what it includes, or null. */
    Stylesheet(String file, String source, String path, boolean givesText) {
        this.file = file;
        this.source = source;
        this.path = path;
        this.givesText = givesText;
    }

    private Templates compile() throws TransformerException {
        Object key = Arrays.asList(source, path);
        if (!COMPILED.containsKey(key)) {
            TransformerFactory factory = TransformerFactory.newInstance("net.sf.saxon.TransformerFactoryImpl", null);
            factory.setErrorListener(this);
            Setter.register(factory, "setHeader", (name, value) -> current.setHeader(name, value));
            Setter.register(factory, "setProperty", (name, value) -> current.setProperty(name, value));
            String base = path == null ? null : new File(path).toURI().toString();
            COMPILED.put(key, factory.newTemplates(new StreamSource(new StringReader(source), base)));
        }
        return COMPILED.get(key);
    }

    /** A message is not trusted as its stylesheet is, so it may name no file through a DOCTYPE. */
    private static XMLReader newReader() throws ParserConfigurationException, SAXException {
        SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
        factory.setNamespaceAware(true);
        factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
        return factory.newSAXParser().getXMLReader();
    }

    private void transform(Message message) throws TransformerException {
        current = message;
        Transformer transformer = templates.newTransformer();
        transformer.setErrorListener(this);
        for (Map<String, Object> values : List.of(message.getProperties(), message.getHeaders()))
            values.forEach((name, value) -> {
                if (value != null && name.matches("[\\p{L}_][\\p{L}\\d._-]*"))
                    transformer.setParameter(name, value instanceof Number || value instanceof Boolean ? value : Conversions.describe(value));
            });
        StringWriter text = new StringWriter();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        StreamResult result = givesText ? new StreamResult(text) : new StreamResult(bytes);
        transformer.transform(new SAXSource(reader, Conversions.xmlSource(message.getBody())), result);
        message.setBody(givesText ? text.toString() : bytes);
    }

    @Override
    public Message run(Message message) throws Failure {
        errors.clear();
        try {
            templates = templates == null ? compile() : templates;
            reader = reader == null ? newReader() : reader;
            transform(message);
            return message;
        } catch (TransformerException thrown) {
            TransformerException first = errors.isEmpty() ? thrown : errors.get(0);
            boolean isInBody = templates != null && first.getCause() instanceof SAXException;
            int line = first.getLocator() == null || isInBody ? 0 : first.getLocator().getLineNumber();
            String text = isInBody ? "the body is not XML: " + first.getCause().getMessage() : first.getMessage();
            throw new Failure(templates == null ? "XSLT_INVALID" : "XSLT_FAILED", file, line, text, null);
        } catch (ParserConfigurationException | SAXException | RuntimeException thrown) {
            throw new Failure("XSLT_FAILED", file, 0, thrown.toString(), null);
        }
    }

    @Override
    public void warning(TransformerException warning) {
        // Saxon warns of every version 1.0 stylesheet, and a tenant shows none of its warnings.
    }

    @Override
    public void error(TransformerException error) {
        errors.add(error);
    }

    @Override
    public void fatalError(TransformerException error) {
        errors.add(error);
    }
}
