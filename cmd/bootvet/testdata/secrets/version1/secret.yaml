apiVersion: v1
kind: Secret
metadata:
  name: bmc
stringData:
  login: "FAKE-eleven
