package com.sap.it.api.securestore;

import java.util.Map;

/** A user and a password. */
public class UserCredential {
    private final String user, password;

    UserCredential(String user, String password) {
        this.user = user;
        this.password = password;
    }

    public String getUsername() {
        return user;
    }

    public char[] getPassword() {
        return password.toCharArray();
    }

    public Map<String, String> getCredentialProperties() {
        return Map.of("user", user);
    }
}
