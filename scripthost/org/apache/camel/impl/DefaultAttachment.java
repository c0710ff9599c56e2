package org.apache.camel.impl;

import java.beans.Expression;
import org.apache.camel.Attachment;

/** An attachment that a script has made. */
public class DefaultAttachment implements Attachment {
    private final Object handler;

    /** `data` is a DataHandler or a DataSource of javax.activation. */
    public DefaultAttachment(Object data) throws Exception {
        Class<?> type = Class.forName("javax.activation.DataHandler");
        handler = type.isInstance(data) ? data : new Expression(type, "new", new Object[] {data}).getValue();
    }

    @Override
    public Object getDataHandler() {
        return handler;
    }
}
