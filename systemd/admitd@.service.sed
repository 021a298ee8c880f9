# Turns admitd.service into admitd@.service, so that each setting is written once.
1s/.*/# admitd@NAME runs NAME.yaml. Change it with `systemctl edit admitd@NAME`./
/^Description=/s/$/ %i/
/^Environment=/s/admitd\.yaml/%i.yaml/
/^ExecReload=/s|%t/admitd|&-%i|
/^\(SyslogIdentifier\|RuntimeDirectory\|StateDirectory\)=/s/$/-%i/
