# Java is optional. Without a JDK, all but the steps groovy and xslt still works.
sources = files(
  'com/sap/gateway/ip/core/customdev/util/Message.java',
  'com/sap/it/api/ITApi.java',
  'com/sap/it/api/ITApiFactory.java',
  'com/sap/it/api/exception/InvalidContextException.java',
  'com/sap/it/api/keystore/KeystoreService.java',
  'com/sap/it/api/keystore/exception/KeystoreException.java',
  'com/sap/it/api/mapping/MappingContext.java',
  'com/sap/it/api/mapping/Output.java',
  'com/sap/it/api/mapping/ValueMappingApi.java',
  'com/sap/it/api/msglog/MessageLog.java',
  'com/sap/it/api/msglog/MessageLogFactory.java',
  'com/sap/it/api/pd/BinaryData.java',
  'com/sap/it/api/pd/PartnerDirectoryService.java',
  'com/sap/it/api/securestore/SecureStoreService.java',
  'com/sap/it/api/securestore/UserCredential.java',
  'com/sap/it/api/securestore/exception/SecureStoreException.java',
  'org/apache/camel/Attachment.java',
  'org/apache/camel/component/ahc/AhcOperationFailedException.java',
  'org/apache/camel/impl/DefaultAttachment.java',
  'orgsim/Conversions.java',
  'orgsim/Deployment.java',
  'orgsim/Exchange.java',
  'orgsim/Host.java',
  'orgsim/Json.java',
  'orgsim/Log.java',
  'orgsim/Program.java',
  'orgsim/Script.java',
  'orgsim/Setter.java',
  'orgsim/Stylesheet.java',
)
script_host = []
if find_program('javac', required: false).found()
  script_host = custom_target('script-host.jar', input: sources, output: 'script-host.jar',
    command: [find_program('../scripts/jar'), '@OUTPUT@', '@INPUT@'],
    install: true, install_dir: 'share/orgsim/scripthost')
endif
