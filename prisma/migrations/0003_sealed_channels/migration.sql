-- SQL has no key, so the first process that has one encrypts these.
ALTER TABLE alert_channel ADD COLUMN sealed TEXT;
UPDATE alert_channel SET sealed = json_build_object('url', url, 'secret', secret),
  url = coalesce(substring(url FROM '//(?:[^/?#]*@)?([^/?#]*)'), '');
ALTER TABLE alert_channel ALTER COLUMN sealed SET NOT NULL, DROP COLUMN secret;
ALTER TABLE alert_channel RENAME COLUMN url TO host;
