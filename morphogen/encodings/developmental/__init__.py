"""The default encoding: genes that act wherever their condition holds, and multiply by duplication."""
