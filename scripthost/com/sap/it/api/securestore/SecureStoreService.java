package com.sap.it.api.securestore;

import com.sap.it.api.ITApi;
import com.sap.it.api.securestore.exception.SecureStoreException;
import java.util.Map;
import orgsim.Deployment;

/** The sender's credentials. */
public class SecureStoreService implements ITApi {
    public UserCredential getUserCredential(String alias) throws SecureStoreException {
        Map<String, String> found = Deployment.current().credential(alias);
        if (found == null)
            throw new SecureStoreException("no credential is deployed under the alias \"" + alias + "\"");
        return new UserCredential(found.get("user"), found.get("password"));
    }
}
