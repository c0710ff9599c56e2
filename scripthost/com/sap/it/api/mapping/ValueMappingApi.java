package com.sap.it.api.mapping;

import com.sap.it.api.ITApi;
import orgsim.Deployment;

/** The flow's `valueMappings`. */
public class ValueMappingApi implements ITApi {
    public String getMappedValue(String agency, String identifier, String value, String toAgency, String toIdentifier) {
        return Deployment.current().mappedValue(agency + ":" + identifier, value, toAgency + ":" + toIdentifier);
    }
}
