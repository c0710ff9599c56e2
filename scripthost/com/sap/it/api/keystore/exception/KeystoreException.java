package com.sap.it.api.keystore.exception;

/** Scripts catch it around a call of the keystore. */
public class KeystoreException extends Exception {
    private static final long serialVersionUID = 1;

    public KeystoreException(String text) {
        super(text);
    }
}
