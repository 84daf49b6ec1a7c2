"""The server, the open class, background jobs and the widgets that pages share."""
