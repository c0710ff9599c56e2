package com.sap.it.api.exception;

/** Scripts catch it around a call of ITApiFactory. */
public class InvalidContextException extends Exception {
    private static final long serialVersionUID = 1;

    public InvalidContextException(String text) {
        super(text);
    }
}
