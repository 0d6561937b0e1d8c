"""Models that run on this machine, through CTranslate2."""
