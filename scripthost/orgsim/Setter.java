package orgsim;

import java.beans.Expression;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.function.BiConsumer;
import javax.xml.transform.TransformerFactory;

/**
 * A function by which a tenant's stylesheet changes the message, such as setHeader($exchange, name, value). It is
 * an ExtensionFunction of Saxon, made by reflection so that orgsim can be built before Saxon is installed.
 */
final class Setter implements InvocationHandler {
    private static final String NAMESPACE = "http://sap.com/it/";
    private static final int ARGUMENTS = 3;

    private final String name;
    private final BiConsumer<String, String> set;

    private Setter(String name, BiConsumer<String, String> set) {
        this.name = name;
        this.set = set;
    }

    private static Class<?> saxon(String name) throws ClassNotFoundException {
        return Class.forName("net.sf.saxon.s9api." + name);
    }

    private static Object call(Object target, String method, Object... arguments) throws Exception {
        return new Expression(target, method, arguments).getValue();
    }

    static void register(TransformerFactory factory, String name, BiConsumer<String, String> set) {
        try {
            Class<?>[] function = {saxon("ExtensionFunction")};
            Object processor = call(saxon("Processor"), "new", call(factory, "getConfiguration"));
            Object setter = Proxy.newProxyInstance(function[0].getClassLoader(), function, new Setter(name, set));
            call(processor, "registerExtensionFunction", setter);
        } catch (Exception thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    private static Object anySequence() throws Exception {
        Object any = saxon("ItemType").getField("ANY_ITEM").get(null);
        Object many = saxon("OccurrenceIndicator").getField("ZERO_OR_MORE").get(null);
        return call(saxon("SequenceType"), "makeSequenceType", any, many);
    }

    private static String text(Object sequence) throws Exception {
        for (Object item : (Iterable<?>) sequence)
            return (String) saxon("XdmItem").getMethod("getStringValue").invoke(item);
        return "";
    }

    @Override
    public Object invoke(Object self, Method method, Object[] arguments) throws Exception {
        switch (method.getName()) {
        case "getName":
            return call(saxon("QName"), "new", NAMESPACE, name);
        case "getResultType":
            return anySequence();
        case "getArgumentTypes":
            Object[] types = (Object[]) Array.newInstance(saxon("SequenceType"), ARGUMENTS);
            Arrays.fill(types, anySequence());
            return types;
        default:
            Object[] given = (Object[]) arguments[0];
            set.accept(text(given[1]), text(given[2]));
            return call(saxon("XdmEmptySequence"), "getInstance");
        }
    }
}
