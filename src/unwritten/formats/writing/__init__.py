"""Writers, one module a format. They make bytes, and `output` alone puts them on disk."""
