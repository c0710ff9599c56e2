package com.sap.it.api;

import com.sap.it.api.mapping.ValueMappingApi;
import com.sap.it.api.securestore.SecureStoreService;

/** Gives a script the services of the tenant. */
public final class ITApiFactory {
    private ITApiFactory() {}

    public static <T> T getService(Class<T> type, Object context) {
        if (type == SecureStoreService.class)
            return type.cast(new SecureStoreService());
        if (type == ValueMappingApi.class)
            return type.cast(new ValueMappingApi());
        throw new UnsupportedOperationException("orgsim has no " + type.getSimpleName() + "; replace this step by a stub");
    }

    public static <T> T getApi(Class<T> type, Object context) {
        return getService(type, context);
    }
}
