"""Services reached over HTTP. Each module states one wire contract; `service` does the calling."""
