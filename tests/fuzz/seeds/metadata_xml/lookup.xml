<CustomField><type>MasterDetail</type><referenceTo>Account</referenceTo><relationshipName>Lines</relationshipName></CustomField>
