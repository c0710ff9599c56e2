package orgsim;

import com.sap.gateway.ip.core.customdev.util.Message;
import java.beans.Expression;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Groovy script. Its bytecode is kept for the life of the process, and each deployment defines classes of its own
 * from it, so no static field is shared.
 *
 * Groovy is called by reflection, so that orgsim can be built before Groovy is installed.
 */
final class Script {
    /** The name under which every script is compiled, since a file's own need not be that of a class. */
    private static final String CLASS = "script1", UNIT = CLASS + ".groovy";
    private static final int CLASS_GENERATION = 7;
    private static final Map<Object, Map<String, byte[]>> COMPILED = new HashMap<>();
    /** The classes that scripts have given another metaClass, and the scripts' own. */
    private static final Set<Object> CHANGED = new HashSet<>();
    private static Class<?> helper;
    private static Method invoke, setProperty;

    private final String file, source;
    private final List<String> jars;
    private Class<?> loaded;

    Script(String file, String source, List<String> jars) {
        this.file = file;
        this.source = source;
        this.jars = jars;
    }

    private static Object call(Object target, String method, Object... arguments) throws Exception {
        return new Expression(target, method, arguments).getValue();
    }

    private static void startGroovy() throws Exception {
        helper = Class.forName("org.codehaus.groovy.runtime.InvokerHelper");
        invoke = helper.getMethod("invokeMethod", Object.class, String.class, Object.class);
        setProperty = Class.forName("groovy.lang.Script").getMethod("setProperty", String.class, Object.class);
        Class<?>[] listens = {Class.forName("groovy.lang.MetaClassRegistryChangeEventListener")};
        Object listener = Proxy.newProxyInstance(listens[0].getClassLoader(), listens,
                                                 (self, method, event) -> CHANGED.add(call(event[0], "getClassToUpdate")));
        call(helper.getField("metaRegistry").get(null), "addMetaClassRegistryChangeEventListener", listener);
    }

    static void forgetClasses() {
        try {
            for (Object changed : new ArrayList<>(CHANGED))
                call(helper, "removeClass", changed);
            CHANGED.clear();
        } catch (Exception thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    private Map<String, byte[]> compile(ClassLoader libraries) throws Exception {
        Object loader = Class.forName("groovy.lang.GroovyClassLoader").getConstructor(ClassLoader.class).newInstance(libraries);
        Object unit = Class.forName("org.codehaus.groovy.control.CompilationUnit").getConstructor(loader.getClass()).newInstance(loader);
        call(unit, "addSource", UNIT, source);
        call(unit, "compile", CLASS_GENERATION);
        Map<String, byte[]> classes = new HashMap<>();
        for (Object compiled : (List<?>) call(unit, "getClasses"))
            classes.put((String) call(compiled, "getName"), (byte[]) call(compiled, "getBytes"));
        return classes;
    }

    private Class<?> load() throws Exception {
        if (helper == null)
            startGroovy();
        List<URL> urls = new ArrayList<>();
        for (String jar : jars)
            urls.add(new File(jar).toURI().toURL());
        ClassLoader libraries = new URLClassLoader(urls.toArray(new URL[0]));
        Object key = List.of(source, jars);
        if (!COMPILED.containsKey(key))
            COMPILED.put(key, compile(libraries));
        Map<String, byte[]> classes = COMPILED.get(key);
        ClassLoader own = new ClassLoader(libraries) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                byte[] code = classes.get(name);
                if (code == null)
                    throw new ClassNotFoundException(name);
                Class<?> defined = defineClass(name, code, 0, code.length);
                CHANGED.add(defined);
                return defined;
            }
        };
        for (String name : classes.keySet())
            if (name.equals(CLASS) || name.endsWith("." + CLASS))
                return own.loadClass(name);
        throw new IllegalArgumentException("it has only classes, and no function");
    }

    private Program.Failure invalid(Throwable thrown) {
        String text = String.valueOf(thrown.getMessage());
        Matcher first = Pattern.compile(Pattern.quote(UNIT) + ": (-?\\d+): (.*?)(\\s*@ line.*)?$", Pattern.MULTILINE).matcher(text);
        return first.find() ? new Program.Failure("SCRIPT_INVALID", file, Integer.parseInt(first.group(1)), first.group(2).strip(), null)
                            : new Program.Failure("SCRIPT_INVALID", file, 0, text, null);
    }

    private Program.Failure failed(Throwable thrown) {
        while (thrown.getCause() != null && thrown.getClass().getSimpleName().matches("Invo.*Exception"))
            thrown = thrown.getCause();
        int line = 0;
        for (StackTraceElement frame : thrown.getStackTrace())
            if (line <= 0 && UNIT.equals(frame.getFileName()))
                line = frame.getLineNumber();
        return new Program.Failure("SCRIPT_FAILED", file, line, thrown.toString().strip(), thrown);
    }

    /** With a null `function` the script is only compiled, and none of its code runs. */
    Message run(String function, Message message, Log log) throws Program.Failure {
        try {
            loaded = loaded == null ? load() : loaded;
        } catch (Exception | LinkageError thrown) {
            throw invalid(thrown);
        }
        if (function == null)
            return message;
        Object result;
        try {
            Object script = loaded.getConstructor().newInstance();
            setProperty.invoke(script, "messageLogFactory", log);
            result = invoke.invoke(null, script, function, new Object[] {message});
        } catch (InvocationTargetException thrown) {
            throw failed(thrown.getCause());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError thrown) {
            throw failed(thrown);
        }
        if (!(result instanceof Message))
            throw new Program.Failure("SCRIPT_FAILED", file, 0, function + " did not return the message", null);
        return (Message) result;
    }
}
