<?php
// PHP's web server runs this before each request. The server then answers as it would without it.
file_put_contents(getenv('SITE_STATE') . '/requests.log', $_SERVER['REQUEST_URI'] . "\n", FILE_APPEND);
define('DOKU_CONF', getenv('SITE_STATE') . '/conf/');
define('MW_CONFIG_FILE', getenv('SITE_STATE') . '/LocalSettings.php');

// A web server with the usual rewrite rules hands WordPress every path that is not a file, and the others none.
$root = $_SERVER['DOCUMENT_ROOT'];
$path = rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
if (file_exists($root . $path) || str_contains($path, '.php/')) {
    return false;
}
if (file_exists("$root/wp-config.php")) {
    $_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
    require "$root/index.php";
} else {
    http_response_code(404);
}
