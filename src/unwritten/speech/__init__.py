"""Signal processing: decoding, speech activity and features."""
