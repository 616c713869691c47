<?php
// Installs the WordPress in the given folder, and fills it with the JSON on standard input.
$site = json_decode(stream_get_contents(STDIN), true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
define('WP_INSTALLING', true);
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_set_current_user(wp_install($site['name'], 'editor', 'editor@example.com', true)['user_id']);
update_option('blogdescription', $site['description']);
update_option('show_avatars', 0);
update_option('ping_sites', '');
update_option('default_pingback_flag', 0);
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%day%/%postname%/');
delete_option('rewrite_rules');
foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']) as $sample) {
    wp_delete_post($sample->ID, true);
}

$menu = wp_create_nav_menu('Main');
set_theme_mod('nav_menu_locations', ['primary' => $menu]);
foreach ($site['pages'] as $title => $text) {
    $page = ['post_type' => 'page', 'post_status' => 'publish', 'post_title' => $title, 'post_content' => $text];
    wp_update_nav_menu_item($menu, 0, [
        'menu-item-object-id' => wp_insert_post($page),
        'menu-item-object' => 'page',
        'menu-item-type' => 'post_type',
        'menu-item-status' => 'publish',
    ]);
}

// WordPress would date each edit now.
add_filter('wp_insert_post_data', function ($row) use (&$edited) {
    return ['post_modified' => $edited, 'post_modified_gmt' => $edited] + $row;
});
foreach ($site['posts'] as $number => $article) {
    $fields = [
        'post_title' => $article['title'],
        'post_status' => 'publish',
        'post_date' => array_key_first($article['revisions']),
        'post_category' => [wp_create_category($article['category'])],
        'tags_input' => $article['tags'],
    ];
    foreach ($article['revisions'] as $edited => $html) {
        $fields['ID'] = wp_insert_post(['post_content' => $html] + $fields);
    }
    if ($number % 7 == 0) {
        wp_insert_comment([
            'comment_post_ID' => $fields['ID'],
            'comment_author' => 'A reader',
            'comment_content' => "This took us $number minutes last time.",
            'comment_date' => $edited,
        ]);
    }
}
