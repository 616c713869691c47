ALTER TABLE sources ADD COLUMN sections BLOB;
