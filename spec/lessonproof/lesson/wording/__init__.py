"""The numbers of the prose, the words around them, and how to write others in their place."""
